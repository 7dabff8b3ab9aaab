package dev.engram4j.internal.embed;

/** What a sentence tells, as probabilities. Immutable. */
@SuppressWarnings("EnumOrdinal") // The order is that of the fitted model's labels.
public final class Gist {
  static final int LASTING = Area.values().length;
  static final int CHANGE = LASTING + 1;
  static final int LABELS = CHANGE + 1;

  private final float[] probabilities;
  private final int mainArea;

  Gist(float[] probabilities) {
    this.probabilities = probabilities;
    int main = 0;
    for (int area = 1; area < LASTING; area++) {
      main = probabilities[area] > probabilities[main] ? area : main;
    }
    mainArea = main;
  }

  /** Returns the probability that it tells something about its writer that stays of use. */
  public float lasting() {
    return probabilities[LASTING];
  }

  /** Returns the probability that it tells of a change, which may outdate something earlier. */
  public float change() {
    return probabilities[CHANGE];
  }

  /** Returns the ordinal of its likeliest {@link Area}. */
  public int mainArea() {
    return mainArea;
  }

  /** Returns the probability that it is about the {@link Area} with an ordinal. */
  public float in(int area) {
    return probabilities[area];
  }

  /** Returns the probability that two sentences share their likeliest common area. */
  public float sameArea(Gist other) {
    float most = 0;
    for (int area = 0; area < LASTING; area++) {
      most = Math.max(most, probabilities[area] * other.probabilities[area]);
    }
    return most;
  }
}
