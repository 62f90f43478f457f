<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{% from "shapes.xml" import namespaces, fill, fonts, tree %}
{% macro style(font, size, colour, after) %}
<a:lvl1pPr marL="0" indent="0" algn="l">
  <a:spcBef><a:spcPts val="0"/></a:spcBef><a:spcAft><a:spcPts val="{{ after * 100 }}"/></a:spcAft><a:buNone/>
  <a:defRPr sz="{{ size * 100 }}">{{ fill(colour) }}{{ fonts(font) }}</a:defRPr>
</a:lvl1pPr>
{% endmacro %}
<p:sldMaster {{ namespaces() }}>
  <p:cSld>
    <p:bg><p:bgRef idx="1001"><a:schemeClr val="bg1"/></p:bgRef></p:bg>
    {{ tree(boxes, [(0, 0, 14, 540, "tx2"), (0, 34, 26, 44, "accent2"), (48, 508, 864, 0.75, "accent6 pale")]) }}
  </p:cSld>
  <p:clrMap bg1="lt1" tx1="dk1" bg2="lt2" tx2="dk2" accent1="accent1" accent2="accent2" accent3="accent3" accent4="accent4" accent5="accent5" accent6="accent6" hlink="hlink" folHlink="folHlink"/>
  <p:sldLayoutIdLst>
    {% for number in layouts %}
    <p:sldLayoutId id="{{ 2147483648 + number }}" r:id="rId{{ number }}"/>
    {% endfor %}
  </p:sldLayoutIdLst>
  <p:txStyles>
    <p:titleStyle>{{ style("mj", 26, "tx2", 0) }}</p:titleStyle>
    <p:bodyStyle>{{ style("mn", 20, "tx1", spacing) }}</p:bodyStyle>
    <p:otherStyle>{{ style("mn", 18, "tx1", 0) }}</p:otherStyle>
  </p:txStyles>
</p:sldMaster>
