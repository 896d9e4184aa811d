import { type ReactNode, useId } from "react";

const showModal = (dialog: HTMLDialogElement | null): void => dialog?.showModal();

/** A modal dialog, which is open for as long as it is rendered. */
export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  children: ReactNode;
}): ReactNode {
  const id = useId();
  return (
    <dialog ref={showModal} aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>{title}</h2>
      {children}
      <form method="dialog">
        <button className="close" aria-label="Close">
          ×
        </button>
      </form>
    </dialog>
  );
}
