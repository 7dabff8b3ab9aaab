package dev.engram4j.minilm;

/**
 * A word piece and the characters that it came from.
 *
 * @param id its place in the model's vocabulary
 * @param start the index of its first character
 * @param end the index after its last character
 * @param opensWord false if it continues the piece before it
 */
record Piece(int id, int start, int end, boolean opensWord) {}
