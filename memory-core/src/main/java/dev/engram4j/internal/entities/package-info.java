/** The people, projects and things that memories name, and the links between them. */
@NullMarked
package dev.engram4j.internal.entities;

import org.jspecify.annotations.NullMarked;
