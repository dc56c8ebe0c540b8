"""A job's results: their rows, their files, and the folder that lets a job carry on."""
