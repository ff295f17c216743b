export function mayWrite(user) {
  return user?.role === 'librarian';
}
