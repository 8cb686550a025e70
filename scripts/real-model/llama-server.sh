#!/usr/bin/env bash
# Stands in for the llama-server that Ollama ships. conda-forge's is older, and knows no --load-mode.
kept=()
while (($#)); do
  if [[ $1 == --load-mode ]]; then shift; else kept+=("$1"); fi
  shift
done
LD_PRELOAD=${FAST_KERNELS-} exec "$REAL_LLAMA_SERVER" "${kept[@]}"
