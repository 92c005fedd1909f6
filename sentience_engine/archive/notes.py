"""The notes that stand in the place of an output that is not kept."""

FILE_CONTENTS = "(the file's contents are not kept)"
SECRETS = "(not kept: the call read secrets)"
PRUNED = "(pruned)"
KEPT_OUT = "(not kept: the call worked in a project that is kept out)"
NOTES = (FILE_CONTENTS, SECRETS, PRUNED, KEPT_OUT)
