"""What a game's author touches: fields, the position, `Rules` and its parts, the registry."""
