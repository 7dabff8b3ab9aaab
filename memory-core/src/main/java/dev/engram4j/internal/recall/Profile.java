package dev.engram4j.internal.recall;

import dev.engram4j.internal.embed.Area;
import dev.engram4j.internal.embed.Gist;
import dev.engram4j.internal.embed.Mark;
import dev.engram4j.internal.embed.Pretence;
import dev.engram4j.internal.text.Trait;

/**
 * All that a scan over many statements knows of one.
 *
 * @param prior the part of its relevance that depends on no request
 * @param change the probability that it tells of a change
 * @param area the index of its likeliest area
 * @param inArea the square root of the probability of that
 * @param flags the constants here
 * @param nameBits see {@link SentenceFeatures#nameBits}
 * @param termBits see {@link SentenceFeatures#termBits}
 * @param signs see {@link SentenceFeatures#signs}
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
record Profile(
    float prior,
    float change,
    byte area,
    float inArea,
    int flags,
    long nameBits,
    long termBits,
    long[] signs) {
  static final int MAY_BE_HAZARD = 1;
  static final int MAY_LAST = 1 << 1;
  static final int MAY_INSTRUCT = 1 << 2;
  static final int MAY_BE_CONTEXT = 1 << 3;
  static final int MAY_NAME_DAY = 1 << 4;

  /** It says that its writer's next messages will not be in earnest. */
  static final int ANNOUNCES = 1 << 5;

  /** A sentence that is less likely than this to be of lasting use is chatter or an instruction. */
  private static final float LEAST_LASTING = 0.08f;

  private static final float LEAST_HAZARD = 0.4f;
  private static final float LEAST_CONTEXT = 0.3f;

  static Profile of(Row.Cut cut, SentenceFeatures sentence) {
    Gist gist = sentence.gist();
    Area area = gist.mainArea();
    float hazard = gist.is(Mark.HAZARD);
    boolean announces =
        sentence.noted == null && sentence.hasVector() && Pretence.isAnnouncedBy(gist);
    int flags =
        (hazard >= LEAST_HAZARD ? MAY_BE_HAZARD : 0)
            | (gist.is(Mark.LASTING) >= LEAST_LASTING || cut.question() != null ? MAY_LAST : 0)
            | (gist.is(Mark.INSTRUCTION) >= Instructions.AMENDS ? MAY_INSTRUCT : 0)
            | (Math.max(gist.is(Mark.CONTEXT), hazard) >= LEAST_CONTEXT ? MAY_BE_CONTEXT : 0)
            | (sentence.has(Trait.TIME) || sentence.has(Trait.NUMBER) ? MAY_NAME_DAY : 0)
            | (announces ? ANNOUNCES : 0);
    return new Profile(
        Weights.prior(sentence),
        sentence.change(),
        (byte) Area.ALL.indexOf(area),
        (float) Math.sqrt(gist.in(area)),
        flags,
        sentence.nameBits(),
        sentence.termBits(),
        sentence.signs());
  }

  boolean has(int flag) {
    return (flags & flag) != 0;
  }
}
