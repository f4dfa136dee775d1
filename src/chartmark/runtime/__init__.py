"""What any part may ask of the computer that it runs on."""
