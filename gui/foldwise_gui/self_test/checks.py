"""What the parts of the self-test share."""


def expect(holds: object, claim: str) -> None:
    if not holds:
        raise AssertionError(f"It is not true that {claim}.")
