package dev.engram4j.internal.store;

/**
 * How many zeros go before a payload in a row of SQLite.
 *
 * <p>When SQLite moves a row between pages it can strand a copy, which even {@code secure_delete}
 * misses. It moves only a row's start: the rest is on overflow pages, which never move and are
 * zeroed when freed. So the start must hold no payload. Its file format keeps the least of a row in
 * place if the rest nearly fills whole overflow pages, and the padding brings that about.
 */
final class Padding {
  /** More than a row's header and slot number take, and less than the format lets a page lack. */
  private static final int SLACK = 32;

  private static final int LINK_BYTES = 4;

  private Padding() {}

  /** Takes the bytes of the row's names, which precede the padding, and of its payload. */
  static int of(int pageSize, int names, int payload) {
    int inPlace = (pageSize - 12) * 32 / 255 - 23;
    int least = Math.max(0, inPlace - names);
    return least
        + Math.floorMod(inPlace - SLACK - (names + least + payload), pageSize - LINK_BYTES);
  }
}
