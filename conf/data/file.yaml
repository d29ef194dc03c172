# A user's file, read as `annealkit map` reads it
_target_: experiments.from_file.from_file
