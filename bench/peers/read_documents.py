"""Prints a JSON line for each named file, with the text that a reader other than ours finds in it, or null."""
import email
import email.policy
import json
import sys
from datetime import datetime

import openpyxl
from bs4 import BeautifulSoup
from markitdown import MarkItDown
from pdfminer.high_level import extract_text


def cell_text(value: object) -> str:
    if isinstance(value, datetime):
        return str(value.replace(microsecond=0)).removesuffix(" 00:00:00")
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def text_of(path: str) -> str:
    if path.endswith(".xlsx"):
        sheets = openpyxl.load_workbook(path, data_only=True).worksheets
        return " ".join(cell_text(cell) for sheet in sheets for row in sheet.values for cell in row if cell is not None)
    if path.endswith(".eml"):
        with open(path, "rb") as file:
            mail = email.message_from_binary_file(file, policy=email.policy.default)
        body = mail.get_body(("plain", "html"))
        text = body.get_content() if body else ""
        if body and body.get_content_subtype() == "html":
            text = BeautifulSoup(text, "html.parser").get_text(" ")
        return " ".join([str(mail.get("subject", "")), str(mail.get("from", "")), text])
    return extract_text(path) if path.endswith(".pdf") else MarkItDown().convert(path).markdown


for path in sys.argv[1:]:
    try:
        print(json.dumps(text_of(path)))
    except Exception:
        print("null")
