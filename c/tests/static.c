/* A program that links libgamecat.a beside its own SQLite. Each must keep to its own copy. */
#include <assert.h>
#include <gamecat.h>
#include <sqlite3.h>
#include <string.h>

static void run(sqlite3 *own, const char *statements) {
  assert(sqlite3_exec(own, statements, NULL, NULL, NULL) == SQLITE_OK);
}

/* The arguments are two new files: the program's own database, and a catalogue. */
int main(int count, char **paths) {
  sqlite3 *own;
  gamecat_handle handle;
  gamecat_value value;
  assert(count == 3);
  assert(strcmp(sqlite3_sourceid(), SQLITE_SOURCE_ID) == 0);
  assert(sqlite3_open(paths[1], &own) == SQLITE_OK);
  run(own, "PRAGMA journal_mode = WAL; CREATE TABLE note (text); BEGIN; INSERT INTO note VALUES (1)");
  assert(gamecat_open("domineering", NULL, 0, paths[2], &handle) == GAMECAT_OK);
  assert(gamecat_grow_text(handle, "3x4", &value) == GAMECAT_OK);
  assert(gamecat_flush(handle) == GAMECAT_OK);
  run(own, "COMMIT; BEGIN EXCLUSIVE; INSERT INTO note VALUES (2); COMMIT");
  assert(gamecat_close(handle) == GAMECAT_OK);
  assert(sqlite3_close(own) == SQLITE_OK);
  return 0;
}
