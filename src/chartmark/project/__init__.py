"""What a user does, one function for each command. Here a path becomes documents."""
