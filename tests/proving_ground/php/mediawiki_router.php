<?php
// The rewrite rule for short URLs. Any other path is a file, or is not found.
$path = rawurldecode(explode('?', $_SERVER['REQUEST_URI'])[0]);
if (preg_match('~^/wiki(/|$)~', $path)) {
    $_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = '/index.php';
    unset($_SERVER['PATH_INFO']);
    require $_SERVER['DOCUMENT_ROOT'] . '/index.php';
} elseif (file_exists($_SERVER['DOCUMENT_ROOT'] . preg_replace('~(?<=\.php)/.*~', '', $path))) {
    return false;
} else {
    http_response_code(404);
    echo '<title>Not Found</title><h1>Not Found</h1>';
}
