/** The command line, which `main.ts` explains. */
export interface Settings {
  url: string;
  only?: string[];
  skip?: string[];
  seconds: number;
  count?: number;
  clients: number;
  bulkSize: number;
  listSize: number;
  fillSeconds: number;
  keepList?: boolean;
  configFile?: string;
  routers: number;
  keepRouters?: boolean;
  raiseQuotas?: boolean;
  host?: string;
  externalNetwork?: string;
  northbound?: string;
  vswitch?: string;
  novaEvents?: string;
  pid?: number[];
}
