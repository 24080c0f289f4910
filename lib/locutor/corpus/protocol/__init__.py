"""Who trains, who enrols and who is tested."""
