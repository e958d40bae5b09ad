import { Component, type ReactNode } from 'react';

/** A page that says why there is nothing to show, and what to do. */
export function Message({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="message">
      <h1>{title}</h1>
      <div className="stack">{children}</div>
      <a href="#/">Back to the start</a>
    </div>
  );
}

/** Shows a view's crash in its place, where React would leave a blank page. */
export class Contained extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    return error ? (
      <Message title="This view could not be drawn">{error.message}</Message>
    ) : (
      this.props.children
    );
  }
}
