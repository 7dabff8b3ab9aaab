package dev.engram4j.admin;

/**
 * How far {@link Admin#takeNotes} came, in users' messages.
 *
 * @param read those that the model has read during the call
 * @param left those that still have no notes
 */
public record NotesResult(long read, long left) {}
