<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{% from "shapes.xml" import namespaces %}
<p:presentation {{ namespaces() }}>
  <p:sldMasterIdLst><p:sldMasterId id="2147483648" r:id="rId1"/></p:sldMasterIdLst>
  <p:sldSz cx="{{ width | emu }}" cy="{{ height | emu }}"/>
  <p:notesSz cx="6858000" cy="9144000"/>
</p:presentation>
