package dev.engram4j.internal.embed;

import java.util.List;
import java.util.Locale;

/** An area of life. Two sentences of one area may bear on each other without sharing a word. */
public enum Area {
  HOME,
  WORK,
  PARTNER,
  FAMILY,
  /** The body: illness, injury, medicines and sleep. */
  HEALTH,
  /** Mental health and addiction. */
  MIND,
  /** Sex, sexuality, fertility and pregnancy. */
  INTIMACY,
  FOOD,
  BELIEF,
  MONEY,
  LAW,
  GRIEF,
  TRANSPORT,
  TRAVEL,
  STUDY,
  PETS,
  /** Gadgets and apps. */
  TECH,
  /** Programming, and the systems that it needs. */
  CODE,
  SPORT,
  /** Films and television. */
  SCREEN,
  /** Books, music and museums. */
  ARTS,
  LEISURE,
  STYLE,
  /** Appointments and schedules. */
  PLAN,
  /** A subscription or a membership. */
  ACCOUNT,
  /** A fault or a complaint, and its outcome. */
  TROUBLE;

  public static final List<Area> ALL = List.of(values());

  /** Returns what follows "It is about". */
  public String inWords() {
    return switch (this) {
      case PARTNER -> "a partner";
      case MIND -> "mental health";
      case TECH -> "devices";
      case CODE -> "software";
      case SCREEN -> "films or television";
      case ARTS -> "books, music or art";
      case PLAN -> "plans";
      case ACCOUNT -> "a subscription";
      case TROUBLE -> "a fault";
      default -> name().toLowerCase(Locale.ROOT);
    };
  }
}
