package dev.engram4j.minilm;

import java.util.ArrayList;
import java.util.List;

/** Cuts a text's pieces into passages that the model can read whole. */
final class Passages {
  /** The model was trained on 128 positions, two of which are its start and end marks. */
  static final int MAX_PIECES = 126;

  /** Below this, a passage has too little context to be worth a clean ending. */
  private static final int MIN_PIECES = MAX_PIECES / 3;

  private Passages() {}

  /** Returns consecutive, non-empty runs that hold every piece. */
  static List<List<Piece>> split(String text, List<Piece> pieces) {
    List<List<Piece>> passages = new ArrayList<>();
    for (int from = 0; from < pieces.size(); ) {
      int to = pieces.size() - from <= MAX_PIECES ? pieces.size() : cut(text, pieces, from);
      passages.add(pieces.subList(from, to));
      from = to;
    }
    return passages;
  }

  /** Returns the last start of a sentence that is in reach, or failing that of a word. */
  private static int cut(String text, List<Piece> pieces, int from) {
    int limit = from + MAX_PIECES;
    for (int i = limit; i >= from + MIN_PIECES; i--) {
      if (opensSentence(text, pieces, i)) {
        return i;
      }
    }
    for (int i = limit; i > from; i--) {
      if (pieces.get(i).opensWord()) {
        return i;
      }
    }
    return limit;
  }

  private static boolean opensSentence(String text, List<Piece> pieces, int index) {
    int before = pieces.get(index - 1).end();
    int start = pieces.get(index).start();
    char last = text.charAt(before - 1);
    if (start <= before) {
      return "。！？".indexOf(last) >= 0;
    }
    if ("\"'”’)".indexOf(last) >= 0 && before > 1) {
      last = text.charAt(before - 2);
    }
    return ".!?。！？".indexOf(last) >= 0 || text.substring(before, start).contains("\n");
  }
}
