<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{% from "shapes.xml" import namespaces, tree %}
{% set cover = name == "Cover" %}
<p:sldLayout {{ namespaces() }} preserve="1" {% if cover %}type="title" showMasterSp="0"{% else %}userDrawn="1"{% endif %}>
  <p:cSld name="{{ name }}">
    {% if cover %}
    <p:bg><p:bgRef idx="1001"><a:schemeClr val="tx2"/></p:bgRef></p:bg>
    {% endif %}
    {{ tree(boxes, [(84, 321, 96, 6, "accent2"), (0, 526, 960, 14, "accent1")] if cover else []) }}
  </p:cSld>
  <p:clrMapOvr><a:masterClrMapping/></p:clrMapOvr>
</p:sldLayout>
