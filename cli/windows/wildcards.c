/* Windows' shells leave wildcards in arguments to the program. This has MinGW's start-up code
 * expand them, as setargv.obj does for MSVC. */

int _dowildcard = -1; /* NOLINT(bugprone-reserved-identifier) */
