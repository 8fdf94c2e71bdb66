<?xml version="1.0" encoding="UTF-8"?>
<!-- The formats that meshkiln reads and shared-mime-info lacks. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="model/vnd.collada+xml">
    <comment>COLLADA model</comment>
    <sub-class-of type="application/xml"/>
    <root-XML namespaceURI="http://www.collada.org/2005/11/COLLADASchema" localName="COLLADA"/>
    <root-XML namespaceURI="http://www.collada.org/2008/03/COLLADASchema" localName="COLLADA"/>
    <glob pattern="*.dae"/>
  </mime-type>
  <mime-type type="model/x-collada+zip">
    <comment>COLLADA archive</comment>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.zae"/>
  </mime-type>
  <mime-type type="model/x-fbx">
    <comment>FBX model</comment>
    <magic>
      <match type="string" value="Kaydara FBX Binary" offset="0"/>
    </magic>
    <glob pattern="*.fbx"/>
  </mime-type>
  <mime-type type="model/x-md5mesh">
    <comment>MD5 model</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.md5mesh"/>
  </mime-type>
  <mime-type type="model/x-md5anim">
    <comment>MD5 animation</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.md5anim"/>
  </mime-type>
</mime-info>
