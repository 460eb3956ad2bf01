PYTHON ?= python3

.PHONY: check clean

# Python would run any compiled file that came in a __pycache__ folder, in place of the source that you can read.
check:
	$(PYTHON) -B -X pycache_prefix=/dev/null -m gridhunt_checker . $(if $(wildcard rules),--rules rules) $(OPTIONS)

# Forgets the programs and answers of every bundle, so that the next check searches again.
clean:
	rm -rf "$${XDG_CACHE_HOME:-$$HOME/.cache}/gridhunt-checker"
