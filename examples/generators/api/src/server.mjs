/** The route modules that the API serves. */
export const routes = [];
