<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{# The workbook's columns are A the names, B the figures, C and D their margins below and above, and E a scatter's x. #}
{% from "shapes.xml" import fill %}
{% macro font(colour="tx1", bold=0, wrap="square") %}
<c:txPr><a:bodyPr rot="0" vert="horz" wrap="{{ wrap }}"/><a:lstStyle/><a:p><a:pPr><a:defRPr sz="{{ size * 100 }}" b="{{ bold }}">{{ fill(colour) }}</a:defRPr></a:pPr><a:endParaRPr lang="en-GB"/></a:p></c:txPr>
{% endmacro %}
{% macro stroke(colour, points) %}<a:ln w="{{ points | emu }}">{{ fill(colour) }}</a:ln>{% endmacro %}
{% macro cells(kind, letter, first, last) %}
<c:{{ kind }}Ref>
  <c:f>Data!${{ letter }}${{ first + 1 }}:${{ letter }}${{ last + 1 }}</c:f>
  <c:{{ kind }}Cache>
    {% if kind == "num" %}<c:formatCode>General</c:formatCode>{% endif %}
    <c:ptCount val="{{ last - first + 1 }}"/>
    {% for row in table[first:last + 1] %}
    {% if row["ABCDE".index(letter)] is not none %}
    <c:pt idx="{{ loop.index0 }}"><c:v>{{ row["ABCDE".index(letter)] }}</c:v></c:pt>
    {% endif %}
    {% endfor %}
  </c:{{ kind }}Cache>
</c:{{ kind }}Ref>
{% endmacro %}
{% macro shows(what) %}
{% for name in ("LegendKey", "Val", "CatName", "SerName", "Percent", "BubbleSize") %}<c:show{{ name }} val="{{ (name == what) | int }}"/>{% endfor %}
{% endmacro %}
{% macro label(number, spot, what) %}
<c:dLbl>
  <c:idx val="{{ number }}"/>
  {% if spot.x or spot.y %}
  <c:layout><c:manualLayout><c:x val="{{ spot.x }}"/><c:y val="{{ spot.y }}"/></c:manualLayout></c:layout>
  {% endif %}
  <c:numFmt formatCode="{{ axis.format }}" sourceLinked="0"/><c:spPr><a:noFill/></c:spPr>{{ font(bold=(what == "Val") | int, wrap="none") }}
  <c:dLblPos val="{{ spot.side }}"/>{{ shows(what) }}
</c:dLbl>
{% endmacro %}
{% macro no_leader_lines() %}
<c:extLst><c:ext uri="{CE6537A1-D6FC-4f65-9D91-7224C49458BB}" xmlns:c15="http://schemas.microsoft.com/office/drawing/2012/chart"><c15:showLeaderLines val="0"/></c:ext></c:extLst>
{% endmacro %}
{% macro marker(colour, points) %}
<c:marker><c:symbol val="circle"/><c:size val="{{ points }}"/><c:spPr>{{ fill(colour) }}{{ stroke(colour, 0.75) }}</c:spPr></c:marker>
{% endmacro %}
{% macro figures() %}
{% set last = colours | length %}
{% if intervals %}
<c:errBars>
  {% if kind == "line" %}<c:errDir val="y"/>{% endif %}
  <c:errBarType val="both"/><c:errValType val="cust"/><c:noEndCap val="0"/>
  <c:plus>{{ cells("num", "D", 1, last) }}</c:plus><c:minus>{{ cells("num", "C", 1, last) }}</c:minus>
  <c:spPr>{{ stroke("tx1", 0.75) }}</c:spPr>
</c:errBars>
{% endif %}
<c:cat>{{ cells("str", "A", 1, last) }}</c:cat><c:val>{{ cells("num", "B", 1, last) }}</c:val>
{% endmacro %}
{% macro scale(id, axis, side, hidden=False) %}
<c:valAx>
  <c:axId val="{{ id }}"/>
  <c:scaling><c:orientation val="minMax"/><c:max val="{{ axis.most }}"/><c:min val="{{ axis.least }}"/></c:scaling>
  <c:delete val="{{ hidden | int }}"/><c:axPos val="{{ side }}"/>
  {% if not hidden %}<c:majorGridlines><c:spPr>{{ stroke("bg2", 1) }}</c:spPr></c:majorGridlines>{% endif %}
  {% if kind == "scatter" %}
  <c:title>
    <c:tx><c:rich><a:bodyPr{% if side == "l" %} rot="-5400000" vert="horz"{% endif %}/><a:p><a:r><a:rPr lang="en-GB" sz="{{ size * 100 }}" b="0">{{ fill("accent6") }}</a:rPr><a:t>{{ axis.title }}</a:t></a:r></a:p></c:rich></c:tx>
    <c:overlay val="0"/>
  </c:title>
  {% endif %}
  <c:numFmt formatCode="{{ axis.ticks }}" sourceLinked="0"/>
  <c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="{{ 'high' if kind == 'bar' else 'low' }}"/>
  <c:spPr><a:ln><a:noFill/></a:ln></c:spPr>{{ font("accent6") }}
  <c:crossAx val="{{ 3 - id }}"/><c:crosses val="autoZero"/>
  <c:crossBetween val="{{ 'midCat' if kind == 'scatter' else 'between' }}"/><c:majorUnit val="{{ axis.step }}"/>
</c:valAx>
{% endmacro %}
<c:chartSpace xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
  <c:date1904 val="0"/><c:roundedCorners val="0"/>
  <c:chart>
    <c:autoTitleDeleted val="1"/>
    <c:plotArea>
      <c:layout><c:manualLayout>
        <c:layoutTarget val="inner"/><c:xMode val="edge"/><c:yMode val="edge"/>
        {% for name in "xywh" %}<c:{{ name }} val="{{ plot[loop.index0] }}"/>{% endfor %}
      </c:manualLayout></c:layout>
      <c:{{ kind }}Chart>
        {% if kind == "bar" %}
        <c:barDir val="bar"/><c:grouping val="clustered"/><c:varyColors val="0"/>
        <c:ser>
          <c:idx val="0"/><c:order val="0"/><c:tx>{{ cells("str", "B", 0, 0) }}</c:tx>
          <c:spPr>{{ fill(colours[0]) }}</c:spPr><c:invertIfNegative val="0"/>
          {% for colour in colours %}
          <c:dPt><c:idx val="{{ loop.index0 }}"/><c:invertIfNegative val="0"/><c:bubble3D val="0"/><c:spPr>{{ fill(colour) }}</c:spPr></c:dPt>
          {% endfor %}
          <c:dLbls>
            {% for spot in spots %}{{ label(loop.index0, spot, "Val") }}{% endfor %}
            <c:numFmt formatCode="{{ axis.format }}" sourceLinked="0"/>{{ font(bold=1) }}<c:dLblPos val="outEnd"/>{{ shows("Val") }}{{ no_leader_lines() }}
          </c:dLbls>
          {{ figures() }}
        </c:ser>
        <c:gapWidth val="{{ gap }}"/>
        {% elif kind == "line" %}
        <c:grouping val="standard"/><c:varyColors val="0"/>
        <c:ser>
          <c:idx val="0"/><c:order val="0"/><c:tx>{{ cells("str", "B", 0, 0) }}</c:tx>
          <c:spPr>{{ stroke(colours[0], 2.25) }}</c:spPr>{{ marker(colours[0], 6) }}
          {{ figures() }}<c:smooth val="0"/>
        </c:ser>
        <c:marker val="1"/>
        {% else %}
        <c:scatterStyle val="lineMarker"/><c:varyColors val="0"/>
        {% for spot in spots %}
        <c:ser>
          <c:idx val="{{ loop.index0 }}"/><c:order val="{{ loop.index0 }}"/><c:tx>{{ cells("str", "A", loop.index, loop.index) }}</c:tx>
          <c:spPr><a:ln w="19050"><a:noFill/></a:ln></c:spPr>{{ marker(colours[loop.index0], 10) }}
          {% if spot %}<c:dLbls>{{ label(0, spot, "SerName") }}{{ font(wrap="none") }}{{ shows(None) }}{{ no_leader_lines() }}</c:dLbls>{% endif %}
          <c:xVal>{{ cells("num", "E", loop.index, loop.index) }}</c:xVal><c:yVal>{{ cells("num", "B", loop.index, loop.index) }}</c:yVal>
          <c:smooth val="0"/>
        </c:ser>
        {% endfor %}
        {% endif %}
        <c:axId val="1"/><c:axId val="2"/>
      </c:{{ kind }}Chart>
      {% if kind == "scatter" %}
      {{ scale(1, across, "b") }}
      {% else %}
      <c:catAx>
        <c:axId val="1"/><c:scaling><c:orientation val="{{ 'maxMin' if kind == 'bar' else 'minMax' }}"/></c:scaling>
        <c:delete val="0"/><c:axPos val="{{ 'l' if kind == 'bar' else 'b' }}"/><c:numFmt formatCode="General" sourceLinked="0"/>
        <c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="low"/>
        <c:spPr>{{ stroke("accent6 pale", 1) }}</c:spPr>{{ font() }}
        <c:crossAx val="2"/><c:crosses val="autoZero"/><c:auto val="0"/><c:lblOffset val="100"/><c:tickLblSkip val="{{ skip }}"/><c:noMultiLvlLbl val="1"/>
      </c:catAx>
      {% endif %}
      {{ scale(2, axis, "t" if kind == "bar" else "l", hidden=kind == "bar" and not intervals) }}
      <c:spPr><a:noFill/></c:spPr>
    </c:plotArea>
    <c:plotVisOnly val="1"/><c:dispBlanksAs val="gap"/>
  </c:chart>
  <c:spPr><a:noFill/><a:ln><a:noFill/></a:ln></c:spPr>
</c:chartSpace>
