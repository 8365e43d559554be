class Unseen:
    """Takes the frame of a wrapper out of the traceback that passes through it, so errors print as in a plain run."""

    def __enter__(self) -> None:
        return None

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if error is not None and error.__traceback__ is not None:
            error.__traceback__ = error.__traceback__.tb_next


unseen = Unseen()
