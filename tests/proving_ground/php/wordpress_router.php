<?php
// What WordPress's .htaccess does: files are served as they are, and all else goes to index.php.
$path = rawurldecode(explode('?', $_SERVER['REQUEST_URI'])[0]);
if (file_exists($_SERVER['DOCUMENT_ROOT'] . $path)) {
    return false;
}
$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = '/index.php';
unset($_SERVER['PATH_INFO']);
require $_SERVER['DOCUMENT_ROOT'] . '/index.php';
