<?php
// Reads {"save": [...], "delete": [...], "api": bool}, and prints the URLs of the saved posts.
require getenv('WP_ROOT') . '/wp-load.php';

function author_id(string $name): int
{
    $login = sanitize_title($name);
    return username_exists($login) ?: wp_insert_user(
        ['user_login' => $login, 'display_name' => $name, 'user_pass' => wp_generate_password(), 'role' => 'author']
    );
}

function publish(array $article): int
{
    $date = gmdate('Y-m-d H:i:s', strtotime($article['published']));
    $category = term_exists($article['section'], 'category') ?: wp_insert_term($article['section'], 'category');
    $id = wp_insert_post(wp_slash([
        'post_title' => $article['title'],
        'post_content' => $article['content'],
        'post_type' => $article['type'],
        'post_password' => $article['password'],
        'post_status' => 'publish',
        'post_author' => author_id($article['authors'][0]),
        'post_date' => get_date_from_gmt($date),
        'post_date_gmt' => $date,
        'post_category' => [$category['term_id']],
        'tags_input' => $article['tags'],
    ]));
    foreach ($article['comments'] as $n => $comment) {
        $date = gmdate('Y-m-d H:i:s', strtotime($article['published']) + 3600 * ($n + 1));
        wp_insert_comment([
            'comment_post_ID' => $id,
            'comment_author' => $comment['author'],
            'comment_content' => $comment['text'],
            'comment_date' => get_date_from_gmt($date),
            'comment_date_gmt' => $date,
        ]);
    }
    return $id;
}

$change = json_decode(file_get_contents('php://stdin'), true);
$urls = [];
kses_remove_filters();
wp_defer_term_counting(true);
$wpdb->query('START TRANSACTION');
foreach ($change['save'] ?? [] as $article) {
    $urls[] = get_permalink($article['url']
        ? wp_update_post(wp_slash(['ID' => url_to_postid($article['url']), 'post_content' => $article['content']]))
        : publish($article));
}
foreach ($change['delete'] ?? [] as $article) {
    wp_delete_post(url_to_postid($article['url']), true);
}
if (isset($change['api'])) {
    update_option('api_is_off', (int) !$change['api']);
}
wp_defer_term_counting(false);
$wpdb->query('COMMIT');
echo json_encode($urls);
