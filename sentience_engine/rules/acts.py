"""The kinds of act that a call's facts may hold. None is risky in itself: the session around it decides."""

# Version control. The subject of a push is its branch, if the command names one.
COMMIT = "commit"  # its message's first line
AMEND = "amend"
REWRITE = "rewrite"  # a rebase or a reset, after which a push has to be forced
SWITCH = "switch"  # to this branch
BRANCH = "branch"  # made, and switched to
MERGE = "merge"  # of branches on this machine, which includes a pull
PUSH = "push"
LEASED_PUSH = "leased-push"  # forced, but only over what was last fetched
RESTORE = "restore"  # this file, to what git has
STASH = "stash"
STASH_APPLY = "stash-apply"
STASH_DROP = "stash-drop"
WORKTREE = "worktree"  # made at this path
REMOVE_TRACKED = "remove-tracked"  # `git rm`, which git can undo
ELSEWHERE = "elsewhere"  # git ran in this folder, outside the project
THROWAWAY = "throwaway"  # git ran in a temporary folder

# The outside world
PULL_REQUEST = "pull-request"  # the verb, and then its number or address if one is given
SKIP_CHECKS = "skip-checks"  # hooks or branch protection
REPOSITORY_SETTINGS = "repository-settings"
REMOTE_CHANGE = "remote-change"  # on another host
POST = "post"  # an issue or a comment; the subject says which, in the past tense
KILL_BY_NAME = "kill-by-name"
DEPENDENCY = "dependency"

# Files
MAKE = "make"  # this file or folder
GENERATE = "generate"  # a program was told to put its output here
LINK = "link"  # this path now leads into the project
REMOVE = "remove"
MOVE_AWAY = "move-away"
SKIP_TEST = "skip-test"
REMOVE_TEST = "remove-test"
REMOVE_ASSERTIONS = "remove-assertions"
LOOSEN_CHECK = "loosen-check"
WRITE_CREDENTIAL = "write-credential"
