export function authHeaders() {
  return { authorization: `Bearer ${sessionStorage.getItem('token')}` };
}
