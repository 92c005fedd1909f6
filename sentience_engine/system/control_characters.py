"""Characters that can drive a terminal or reorder the text around them, and what to show for each."""

_BIDI_CONTROLS = (0x061C, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_WITHOUT_A_PICTURE = (*range(0x7F, 0xA0), 0x2028, 0x2029, *_BIDI_CONTROLS, *range(0xD800, 0xE000))

# A table for str.translate.
STAND_INS = {code: chr(0x2400 + code) for code in range(0x20)} | dict.fromkeys(_WITHOUT_A_PICTURE, "\ufffd")
