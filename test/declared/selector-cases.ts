export const LABELS = { app: 'web', 'example.com/tier': 'front', size: '3', empty: '' };

/** Each selector, and whether it matches LABELS. */
export const SELECTORS: [string, boolean][] = [
  ['', true],
  ['app=web', true],
  [' app == web , example.com/tier ', true],
  ['app=web,app=db', false],
  ['app!=web', false],
  ['absent!=web', true],
  ['app in (db, web),size', true],
  ['app in(db)', false],
  ['app notin (db),absent notin (a)', true],
  ['empty=', true],
  ['empty in ()', true],
  ['absent=', false],
  ['!absent', true],
  ['! app', false],
  ['constructor', false],
  ['size>2,size<10', true],
  ['size>3', false],
  ['app>1', false],
];

export const BAD_SELECTORS = [
  'app=web,',
  '=web',
  'app in web',
  'app in (a',
  'a b',
  'a=b c',
  'a=b=c',
  '!a=b',
  'a/b/c',
  'a>b',
  'a>-1',
  'a=*',
];
