import type { ComponentChildren } from 'preact';

export interface Link {
  label: string;
  href: string;
  /** It leads to the page, or the part of the site, that is shown. */
  current?: boolean;
}

export function Links({ links }: { links: readonly Link[] }) {
  return (
    <>
      {links.map(({ label, href, current }) => (
        <a key={href} href={href} aria-current={current ? 'true' : undefined}>
          {label}
        </a>
      ))}
    </>
  );
}

interface ShellProps {
  /** What stands beside the mark. */
  name?: string;
  /** Where the name leads. */
  home?: string;
  links?: readonly Link[];
  footer?: ComponentChildren;
  children: ComponentChildren;
}

/** The frame of every page. A page's CSS may widen it with `--page-width`. */
export function Shell({ name = 'tickproof', home, links = [], footer, children }: ShellProps) {
  const Brand = home === undefined ? 'span' : 'a';
  return (
    <>
      <header class="masthead">
        <div>
          <Brand class="brand" href={home}>
            <svg viewBox="0 0 24 24" aria-hidden="true">
              <rect width="24" height="24" rx="6" stroke="none" />
              <path d="M6.5 11l4 4 7-8M6 19h2m3 0h2m3 0h2" fill="none" stroke-width="2" stroke-linecap="round" />
            </svg>
            {name}
          </Brand>
          {links.length > 0 && (
            <nav aria-label="Site">
              <Links links={links} />
            </nav>
          )}
        </div>
      </header>
      <main>{children}</main>
      {footer && <footer class="colophon">{footer}</footer>}
    </>
  );
}

interface HeadingProps {
  title: ComponentChildren;
  /** A line above the title, which says what kind of page it is or where it belongs. */
  eyebrow?: ComponentChildren;
  about?: ComponentChildren;
  /** Buttons or badges, beside the title. */
  children?: ComponentChildren;
}

export function PageHeading({ title, eyebrow, about, children }: HeadingProps) {
  return (
    <div class="heading">
      <div>
        {eyebrow && <p class="eyebrow">{eyebrow}</p>}
        <h1>{title}</h1>
        {about && <p class="about">{about}</p>}
      </div>
      {children && <div class="row">{children}</div>}
    </div>
  );
}

interface SectionProps {
  title: ComponentChildren;
  id?: string;
  about?: ComponentChildren;
  children?: ComponentChildren;
}

export function Section({ title, id, about, children }: SectionProps) {
  return (
    <section>
      <h2 id={id}>{title}</h2>
      {about && <p class="about">{about}</p>}
      {children}
    </section>
  );
}

export function Card({ children }: { children: ComponentChildren }) {
  return <div class="card padded">{children}</div>;
}
