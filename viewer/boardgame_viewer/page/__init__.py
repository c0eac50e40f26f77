"""An episode as one web page. It needs no Panda3D."""
