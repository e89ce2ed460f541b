<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-marchland-project">
    <comment>Marchland project</comment>
    <icon name="marchland"/>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.marchland"/>
  </mime-type>
  <mime-type type="application/x-freeciv-save">
    <comment>Freeciv game or scenario</comment>
    <icon name="marchland"/>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.sav"/>
    <!-- Other programs' files end in .sav too. -->
    <magic>
      <match type="string" offset="0:256" value="[scenario]"/>
      <match type="string" offset="0:256" value="[savefile]"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-freeciv-compressed-save">
    <comment>Compressed Freeciv game or scenario</comment>
    <icon name="marchland"/>
    <sub-class-of type="application/gzip"/>
    <sub-class-of type="application/x-xz"/>
    <sub-class-of type="application/x-bzip"/>
    <sub-class-of type="application/x-bzip2"/>
    <sub-class-of type="application/zstd"/>
    <glob pattern="*.sav.gz"/>
    <glob pattern="*.sav.xz"/>
    <glob pattern="*.sav.bz2"/>
    <glob pattern="*.sav.zst"/>
  </mime-type>
</mime-info>
