/** Not API: this package and all below it may change in any release. */
@NullMarked
package dev.engram4j.internal;

import org.jspecify.annotations.NullMarked;
