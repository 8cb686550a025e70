# /// script
# dependencies = ["gguf", "ml_dtypes", "numpy", "safetensors"]
# ///
"""`uv run to_gguf.py FOLDER OUT` makes a 16-bit GGUF of a Llama-like checkpoint, for Ollama and llama-server alike."""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401, it teaches numpy the checkpoints' bfloat16
import numpy
from safetensors import safe_open

# For each `model_type`: the architecture, and llama.cpp's name for its way to split text.
FAMILIES = {
    "llama": (gguf.MODEL_ARCH.LLAMA, "smollm"),
    "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe"),
    "granite": (gguf.MODEL_ARCH.GRANITE, "refact"),
}
SETTINGS = {
    "num_hidden_layers": "block_count",
    "max_position_embeddings": "context_length",
    "hidden_size": "embedding_length",
    "intermediate_size": "feed_forward_length",
    "num_attention_heads": "head_count",
    "num_key_value_heads": "head_count_kv",
    "rope_theta": "rope_freq_base",
    "rms_norm_eps": "layer_norm_rms_eps",
    "vocab_size": "vocab_size",
    "attention_multiplier": "attention_scale",
    "embedding_multiplier": "embedding_scale",
    "residual_multiplier": "residual_scale",
    "logits_scaling": "logit_scale",
}
# A server hides control tokens from its own parser of calls, which must see this one.
SHOWN_TOKENS = {"<|tool_call|>"}


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int, splitter: str) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    tokens, kinds = [""] * size, [gguf.TokenType.NORMAL] * size
    for text, index in tokenizer["model"]["vocab"].items():
        tokens[index] = text
    for token in tokenizer["added_tokens"]:
        is_control = token["special"] and token["content"] not in SHOWN_TOKENS
        tokens[token["id"]] = token["content"]
        kinds[token["id"]] = gguf.TokenType.CONTROL if is_control else gguf.TokenType.USER_DEFINED
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_add_bos_token(False)
    template = folder / "chat_template.jinja"
    settings = json.loads((folder / "tokenizer_config.json").read_text())
    writer.add_chat_template(template.read_text() if template.exists() else settings["chat_template"])


def interleaved(matrix: numpy.ndarray, head_size: int) -> numpy.ndarray:
    """Within each head, rows i and i + half become neighbours, as llama.cpp's rotary embedding pairs them."""
    within_head = numpy.arange(head_size).reshape(2, -1).T.ravel()
    starts = numpy.arange(0, len(matrix), head_size)
    return matrix[numpy.add.outer(starts, within_head).ravel()]


def convert(folder: Path, out: str) -> None:
    config = json.loads((folder / "config.json").read_text())
    architecture, splitter = FAMILIES[config["model_type"]]
    head_size = config["hidden_size"] // config["num_attention_heads"]
    writer = gguf.GGUFWriter(out, gguf.MODEL_ARCH_NAMES[architecture], use_temp_file=True)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.add_rope_dimension_count(head_size)
    for key in SETTINGS.keys() & config.keys():
        getattr(writer, f"add_{SETTINGS[key]}")(config[key])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    add_tokenizer(writer, folder, config["vocab_size"], splitter)

    renamer = gguf.TensorNameMap(architecture, config["num_hidden_layers"])
    for path in sorted(folder.glob("*.safetensors")):
        with safe_open(path, "numpy") as shard:
            for key in shard.keys():
                tensor = shard.get_tensor(key).astype(numpy.float32)
                if key.endswith(("q_proj.weight", "k_proj.weight")):
                    tensor = interleaved(tensor, head_size)
                name = renamer.get_name(key, try_suffixes=[".weight"])
                writer.add_tensor(name, tensor.astype(numpy.float16) if tensor.ndim == 2 else tensor)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


convert(Path(sys.argv[1]), sys.argv[2])
