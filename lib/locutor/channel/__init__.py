"""What happens to speech on its way: noise, rooms, handsets, lines and codecs."""
