# shellcheck shell=bash
# Installed for bash-completion, which reads it on the first Tab.
eval "$(cuvette completion bash)"
