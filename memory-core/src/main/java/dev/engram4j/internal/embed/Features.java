package dev.engram4j.internal.embed;

import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;
import java.util.List;

/**
 * The words of a text as sparse inputs of a {@link LinearModel}: a constant, the text's length,
 * whether it has a first person, and each word hashed into a bucket.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
record Features(int[] indexes, float[] values) {
  private static final int BUCKETS = 8_192;
  private static final int FIXED = 3;
  static final int COUNT = FIXED + BUCKETS;

  /** The opening says what sort of text it is, and a long one would otherwise drown it. */
  private static final int MOST_WORDS = 60;

  static Features of(List<Word> words) {
    int count = Math.min(words.size(), MOST_WORDS);
    int[] indexes = new int[FIXED + count];
    float[] values = new float[indexes.length];
    boolean hasSelf = false;
    float squares = 0;
    for (int i = 0; i < count; i++) {
      Word word = words.get(i);
      hasSelf |= word.is(Trait.SELF);
      indexes[FIXED + i] = FIXED + Math.floorMod(Long.hashCode(word.term() >>> 1), BUCKETS);
      // Function words show a text's form, which vectors mostly lose.
      values[FIXED + i] = word.is(Trait.STOP) ? 1 : 0.5f;
      squares += values[FIXED + i] * values[FIXED + i];
    }
    float length = (float) Math.sqrt(Math.max(1, squares));
    for (int i = FIXED; i < values.length; i++) {
      values[i] /= length;
    }
    values[0] = 1;
    indexes[1] = 1;
    values[1] = (float) Math.log(1 + count) / 4;
    indexes[2] = 2;
    values[2] = hasSelf ? 0.5f : 0;
    return new Features(indexes, values);
  }
}
