package dev.engram4j.internal.embed;

/**
 * What a user's message wants, and how its cosines are to be read.
 *
 * @param kinds the probability of each {@link MessageKind}, in their order
 * @param gist the areas of life that bear on it
 * @param scale the scale of cosines in its language
 */
@SuppressWarnings({"EnumOrdinal", "ArrayRecordComponent"}) // Never compared or changed.
public record Intent(float[] kinds, Gist gist, CosineScale scale, boolean isEnglish) {

  /** Returns the probability that the message is of a kind. */
  public float is(MessageKind kind) {
    return kinds[kind.ordinal()];
  }
}
