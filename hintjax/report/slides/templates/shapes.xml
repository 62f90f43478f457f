{% macro namespaces() -%}
xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main"
{%- endmacro %}

{# A colour of the theme. "accent2 pale" is a tint of it. #}
{% macro fill(colour) -%}
<a:solidFill><a:schemeClr val="{{ colour.split()[0] }}">{% if "pale" in colour %}<a:lumMod val="40000"/><a:lumOff val="60000"/>{% endif %}</a:schemeClr></a:solidFill>
{%- endmacro %}

{# The theme's fonts: "mj" for titles, and "mn" for the rest. #}
{% macro fonts(kind) -%}
<a:latin typeface="+{{ kind }}-lt"/><a:ea typeface="+{{ kind }}-ea"/><a:cs typeface="+{{ kind }}-cs"/>
{%- endmacro %}

{% macro place(left, top, width, height) -%}
<a:xfrm><a:off x="{{ left | emu }}" y="{{ top | emu }}"/><a:ext cx="{{ width | emu }}" cy="{{ height | emu }}"/></a:xfrm>
<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>
{%- endmacro %}

{# `bands` are plain rectangles, as (left, top, width, height, colour). #}
{% macro tree(boxes, bands) %}
<p:spTree>
  <p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>
  {% for band in bands %}
  <p:sp>
    <p:nvSpPr><p:cNvPr id="{{ 100 + loop.index }}" name="Band {{ loop.index }}"/><p:cNvSpPr/><p:nvPr userDrawn="1"/></p:nvSpPr>
    <p:spPr>{{ place(*band[:4]) }}{{ fill(band[4]) }}<a:ln><a:noFill/></a:ln></p:spPr>
  </p:sp>
  {% endfor %}
  {% for name, box in boxes.items() %}
  <p:sp>
    <p:nvSpPr>
      <p:cNvPr id="{{ 1 + loop.index }}" name="{{ name }}"/><p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr>
      <p:nvPr><p:ph type="{{ box.kind }}"{% if not loop.first %} idx="{{ loop.index0 }}"{% endif %}/></p:nvPr>
    </p:nvSpPr>
    <p:spPr>{{ place(*box[1:5]) }}{% if box.padding %}{{ fill("bg2") }}{% endif %}</p:spPr>
    <p:txBody>
      <a:bodyPr {% for side in "ltrb" %}{{ side }}Ins="{{ box.padding | emu }}" {% endfor %}anchor="{{ box.anchor }}"><a:normAutofit/></a:bodyPr>
      <a:lstStyle>
        <a:lvl1pPr marL="0" indent="0" algn="{{ 'r' if box.kind == 'sldNum' else 'l' }}">
          <a:buNone/>
          <a:defRPr sz="{{ box.size * 100 }}" b="{{ box.bold | int }}">{{ fill(box.colour) }}{{ fonts("mj" if loop.first else "mn") }}</a:defRPr>
        </a:lvl1pPr>
      </a:lstStyle>
      {% if box.kind == "sldNum" %}
      <a:p><a:fld id="{6B1E0C52-7F0B-4C57-9A43-2D5B1A7E3C10}" type="slidenum"><a:rPr lang="en-GB"/><a:t>‹#›</a:t></a:fld></a:p>
      {% else %}
      <a:p><a:r><a:rPr lang="en-GB"/><a:t>{{ name }}</a:t></a:r></a:p>
      {% endif %}
    </p:txBody>
  </p:sp>
  {% endfor %}
</p:spTree>
{% endmacro %}
