<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{% set fill %}<a:solidFill><a:schemeClr val="phClr"/></a:solidFill>{% endset %}
<a:theme xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" name="hintjax">
  <a:themeElements>
    {# The report's blue for praise and orange for criticism, which colour-blind readers tell apart. #}
    <a:clrScheme name="hintjax">
      {% for name, colour in dict(
        dk1="18212C", lt1="FFFFFF", dk2="14304F", lt2="EEF2F6", accent1="2678C2", accent2="E07020", accent3="3A8686",
        accent4="E6BE14", accent5="7A5CA8", accent6="586474", hlink="155FA0", folHlink="7A5CA8").items() %}
      <a:{{ name }}><a:srgbClr val="{{ colour }}"/></a:{{ name }}>
      {% endfor %}
    </a:clrScheme>
    <a:fontScheme name="hintjax">
      {% for name in ("majorFont", "minorFont") %}
      <a:{{ name }}>
        <a:latin typeface="Arial"/><a:ea typeface=""/><a:cs typeface="Arial"/>
        <a:font script="Hans" typeface="Microsoft YaHei"/><a:font script="Hant" typeface="Microsoft JhengHei"/>
        <a:font script="Jpan" typeface="Yu Gothic"/><a:font script="Hang" typeface="Malgun Gothic"/>
      </a:{{ name }}>
      {% endfor %}
    </a:fontScheme>
    <a:fmtScheme name="hintjax">
      <a:fillStyleLst>{{ fill * 3 }}</a:fillStyleLst>
      <a:lnStyleLst>{% for points in (0.5, 1, 1.5) %}<a:ln w="{{ points | emu }}">{{ fill }}</a:ln>{% endfor %}</a:lnStyleLst>
      <a:effectStyleLst>{% for _ in range(3) %}<a:effectStyle><a:effectLst/></a:effectStyle>{% endfor %}</a:effectStyleLst>
      <a:bgFillStyleLst>{{ fill * 3 }}</a:bgFillStyleLst>
    </a:fmtScheme>
  </a:themeElements>
</a:theme>
