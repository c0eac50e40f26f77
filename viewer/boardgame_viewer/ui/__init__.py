"""The flat parts of a picture: the HUD, its panels and its dialogs."""
