import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { renderMarkdown } from "../../domain/markdown.ts";
import type { PostView } from "../../domain/views/items.ts";
import { ago, capitalised } from "../words.ts";

const TINTS = 8;

export function Prose({ text }: { text: string }): JSX.Element {
  return (
    <div class="prose" dir="auto">
      {raw(renderMarkdown(text))}
    </div>
  );
}

/** A name's initial, on a colour that the name decides. */
export function Avatar({ name }: { name: string }): JSX.Element {
  const tint =
    Array.from(name.toLowerCase()).reduce((hash, letter) => (hash * 43 + letter.charCodeAt(0)) % 1009, 0) % TINTS;
  return <i class={`avatar tint-${tint}`} data-initial={name.match(/[a-z\d]/i)?.[0] ?? "#"} aria-hidden="true" />;
}

export function Ago({ time }: { time: string }): JSX.Element {
  return (
    <time datetime={time} title={`${time.slice(0, 10)} ${time.slice(11, 16)} UTC`}>
      {ago(time)}
    </time>
  );
}

export function UserLink({ name }: { name: string }): JSX.Element {
  return (
    <a class="author" href={`/u/${name}`}>
      {name}
    </a>
  );
}

/** An imported name is only a label: whoever signs up with it is someone else, so it links nowhere. */
export function Author({ author }: Pick<PostView, "author">): JSX.Element {
  if (!author) return <span>[deleted]</span>;
  return author.id === null ? <bdi class="author">{author.username}</bdi> : <UserLink name={author.username} />;
}

export function CommunityLink({ name }: { name: string }): JSX.Element {
  return (
    <a class="community" href={`/r/${name}`}>
      <Avatar name={name} />
      <span>r/{name}</span>
    </a>
  );
}

interface TabsProps<Value> {
  label: string;
  values: readonly Value[];
  current: Value;
  hrefOf: (value: Value) => string;
  /** By default a tab shows its value, capitalised. */
  nameOf?: (value: Value) => string;
  minor?: boolean;
}

export function Tabs<Value extends string>(props: TabsProps<Value>): JSX.Element {
  const { label, values, current, hrefOf, nameOf = capitalised, minor } = props;
  return (
    <nav class={minor ? "tabs minor" : "tabs"} aria-label={label}>
      {values.map((value) => (
        <a href={hrefOf(value)} aria-current={value === current ? "page" : undefined}>
          {nameOf(value)}
        </a>
      ))}
    </nav>
  );
}

/** The heading of a page. Its children are buttons. */
export function Banner(props: { title: string; lead: Child; avatar?: string; children?: Child }): JSX.Element {
  return (
    <div class="banner">
      {props.avatar && <Avatar name={props.avatar} />}
      <div>
        <h1>{props.title}</h1>
        <p>{props.lead}</p>
      </div>
      {props.children && <div class="buttons">{props.children}</div>}
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: Child }): JSX.Element {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** A link to the next page of a list. With script, that page's items take its place. */
export function More({ href, label = "Load more" }: { href: string; label?: string }): JSX.Element {
  return (
    <a class="more" href={href} rel="nofollow" data-more>
      {label}
    </a>
  );
}

/** A button that posts to `path` and comes back to this page. */
export function Action(props: { path: string; class?: string; label?: string; children: Child }): JSX.Element {
  return (
    <button class={props.class} form="act" formaction={props.path} aria-label={props.label}>
      {props.children}
    </button>
  );
}

export function Figures({ figures }: { figures: Record<string, string> }): JSX.Element {
  return (
    <dl class="figures">
      {Object.entries(figures).map(([name, value]) => (
        <div>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
