package dev.engram4j.cli.internal.importing;

import dev.engram4j.cli.internal.input.Fields;

/** One product's kind of record. */
interface Format {
  /** Returns whether a record, or a table's header, has this format's fields. */
  boolean recognises(Fields record);

  /**
   * Passes a record's messages on.
   *
   * @throws IllegalArgumentException if the record is faulty
   */
  void read(Fields record);
}
