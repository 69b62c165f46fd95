/** The operator's view of the table: the status, the health endpoints and the command socket. */
@NullMarked
package dev.joingate.admin;

import org.jspecify.annotations.NullMarked;
