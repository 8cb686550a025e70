"""Prints a JSON line for each named file, with the text that a reader other than ours finds in it, or null."""
import email
import email.policy
import json
import sys

from bs4 import BeautifulSoup
from pdfminer.high_level import extract_text


def text_of(path: str) -> str:
    if path.endswith(".eml"):
        with open(path, "rb") as file:
            mail = email.message_from_binary_file(file, policy=email.policy.default)
        body = mail.get_body(("plain", "html"))
        text = body.get_content() if body else ""
        if body and body.get_content_subtype() == "html":
            text = BeautifulSoup(text, "html.parser").get_text(" ")
        return " ".join([str(mail.get("subject", "")), str(mail.get("from", "")), text])
    return extract_text(path)


for path in sys.argv[1:]:
    try:
        print(json.dumps(text_of(path)))
    except Exception:
        print("null")
