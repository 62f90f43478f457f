<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{% from "shapes.xml" import namespaces %}
<{{ root | safe }} {{ namespaces() }}/>
