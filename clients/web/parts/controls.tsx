import type { ReactNode } from 'react';
import { useParams } from '../navigation/place.js';
import { visible } from './text.js';

interface SelectProps {
  label: string;
  value: string;
  options: (readonly [value: string, text: string] | string)[];
  onChange(value: string): void;
}

export function Select({ label, value, options, onChange }: SelectProps): ReactNode {
  return (
    <label className="field">
      <span>{visible(label)}</span>
      <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
        {options
          .map((option) => (typeof option === 'string' ? ([option, option] as const) : option))
          .map(([key, text]) => (
            <option key={key} value={key}>
              {visible(text)}
            </option>
          ))}
      </select>
    </label>
  );
}

/** Keeps its text in the `q` parameter. */
export function SearchBox({ label }: { label: string }): ReactNode {
  const params = useParams();
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={params.get('q') ?? ''}
      onChange={(event) => params.set({ q: event.target.value, page: undefined })}
    />
  );
}

export interface Filter<Item> {
  title: string;
  fits(item: Item): boolean;
}

/** All items, or those of one filter, as the `show` parameter says. */
export function useFilter<Item>(filters: Filter<Item>[]): [chosen: Filter<Item>, control: ReactNode] {
  const params = useParams();
  const all: Filter<Item> = { title: 'All', fits: () => true };
  const choices = [all, ...filters];
  const chosen = choices.find(({ title }) => title === params.get('show')) ?? all;
  const control = (
    <div className="choices">
      {choices.map((choice) => (
        <button
          key={choice.title}
          type="button"
          aria-pressed={choice === chosen}
          onClick={() => params.set({ show: choice.title, page: undefined })}
        >
          {choice.title}
        </button>
      ))}
    </div>
  );
  return [chosen, control];
}

interface TabsProps {
  name: string;
  tabs: { title: string; href: string; current: boolean }[];
}

export function Tabs({ name, tabs }: TabsProps): ReactNode {
  return (
    <nav className="tabs" aria-label={name} data-keeps-focus>
      {tabs.map(({ title, href, current }) => (
        <a key={title} href={href} aria-current={current ? 'page' : undefined}>
          {title}
        </a>
      ))}
    </nav>
  );
}
