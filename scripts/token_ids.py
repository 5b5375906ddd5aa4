"""token_ids.py FOLDER TEXT: prints a prompt's token ids, for a decoder that export_text.py made."""

import sys
from pathlib import Path

from tokenizers import Tokenizer

PLACEHOLDER = "{prompt}"


def token_ids(folder: Path, text: str) -> list[int]:
    template = folder / "chat_template.txt"
    if template.exists():
        text = template.read_text("utf-8").replace(PLACEHOLDER, text)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    # A template has its own special tokens.
    return list(tokenizer.encode(text, add_special_tokens=not template.exists()).ids)


if __name__ == "__main__":
    if not Path(sys.argv[1], "tokenizer.json").exists():
        sys.exit(f"export_text: {sys.argv[1]} has no exported decoder; run this without --prompt")
    print(",".join(map(str, token_ids(Path(sys.argv[1]), sys.argv[2]))))
